#include "host/kernel/element.h"
#include "tests/support/unit.h"

#include <stdint.h>

START_TEST(halves_have_the_bits_of_ieee_754) {
    static const struct {
        double value;
        uint16_t bits;
    } known[] = {{0, 0},          {1, 0x3C00},       {-2, 0xC000},      {0.1, 0x2E66},
                 {65504, 0x7BFF}, {0x1p-14, 0x0400}, {0x1p-24, 0x0001}, {2047.9, 0x6800}};
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        uint16_t bits;
        element_set(element_type("half"), &bits, 0, known[i].value);
        ck_assert_uint_eq(bits, known[i].bits);
    }
}
END_TEST

START_TEST(elements_are_printed_as_their_type_reads_them) {
    Arena *arena = arena_new();
    const uint16_t bits[] = {0xC000, 0x0001, 0x7C00, 0x7E00};
    static const char *const halves[] = {"-2", "5.96046448e-08", "inf", "nan"};
    for (size_t i = 0; i < COUNT_OF(bits); i++)
        ck_assert_str_eq(element_text(arena, element_type("half"), bits, i), halves[i]);
    ck_assert_str_eq(element_text(arena, element_type("short"), bits, 0), "-16384");
    ck_assert_str_eq(element_text(arena, element_type("ushort"), bits, 0), "49152");
    arena_free(arena);
}
END_TEST

START_TEST(only_the_same_infinity_or_another_nan_matches) {
    const float wanted[] = {NAN, INFINITY, INFINITY, 1, NAN, 0},
                got[] = {-NAN, INFINITY, 3e38f, NAN, 1, -0.0f};
    Expected expected = expect_values(element_type("float"), wanted, COUNT_OF(wanted), 0.5);
    size_t first = 0;
    ck_assert_uint_eq(count_differences(&expected, got, &first), 3);
    ck_assert_uint_eq(first, 2);
}
END_TEST

START_TEST(a_huge_element_excuses_no_small_one) {
    const float wanted[] = {1e12f, 0, 0}, got[] = {1e12f, 5e-6f, 1e-4f};
    Expected expected = expect_values(element_type("float"), wanted, COUNT_OF(wanted), 1e-5);
    size_t first = 0;
    ck_assert_uint_eq(count_differences(&expected, got, &first), 1);
    ck_assert_uint_eq(first, 2);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, halves_have_the_bits_of_ieee_754);
    tcase_add_test(tests, elements_are_printed_as_their_type_reads_them);
    tcase_add_test(tests, only_the_same_infinity_or_another_nan_matches);
    tcase_add_test(tests, a_huge_element_excuses_no_small_one);
}
