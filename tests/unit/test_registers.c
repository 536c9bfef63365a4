/* The readers on damaged input. tests/compilers/test_occupancy.py gives them real compilers' output. */
#include "host/device/registers.h"
#include "tests/support/unit.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static const char LOG[] =
    "ptxas info    : Compiling entry function 'silent' for 'sm_90'\n"
    "ptxas info    : Compiling entry function 'wanted' for 'sm_90'\n"
    "ptxas         .     8 bytes stack frame, 584 bytes spill stores, 12 bytes spill loads\n"
    "ptxas info    : Used 255 registers, used 1 barriers\n";

static const unsigned char OBJECT[] = "\177ELF..............\xE0\0"
                                      ".symbol\xA9silent.kd"
                                      ".symbol\xA9wanted.kd.vgpr_count\xCD\x01\x68.vgpr_spill_count\xCC\x80";

START_TEST(a_kernel_never_gets_anothers_counts) {
    static const char *const others[] = {"silent", "want", "missing", ""};
    for (size_t i = 0; i < sizeof others / sizeof *others; i++) {
        ck_assert_double_nan(registers_from_nvidia_log(LOG, others[i]).registers);
        ck_assert_double_nan(registers_from_amd_binary(OBJECT, sizeof OBJECT, others[i]).registers);
    }
    ck_assert_double_nan(registers_from_nvidia_log(NULL, "wanted").spill_bytes);
    ck_assert_double_nan(registers_from_amd_binary(NULL, 0, "wanted").spill_bytes);
    ck_assert_double_nan(registers_from_amd_binary(OBJECT + 1, sizeof OBJECT - 1, "wanted").registers);
}

static void assert_right_or_unknown(RegisterUse use, RegisterUse right, bool whole) {
    ck_assert(use.registers == right.registers || (!whole && isnan(use.registers)));
    ck_assert(use.spill_bytes == right.spill_bytes || (!whole && isnan(use.spill_bytes)));
}

START_TEST(input_cut_short_gives_no_wrong_count) {
    for (size_t size = 1; size <= strlen(LOG); size++) {
        char *log = strndup(LOG, size);
        assert_right_or_unknown(registers_from_nvidia_log(log, "wanted"), (RegisterUse){255, 584},
                                size == strlen(LOG));
        free(log);
    }
    for (size_t size = 1; size <= sizeof OBJECT; size++) {
        unsigned char *object = malloc(size); /* Exactly as long, for the address sanitizer. */
        ck_assert_ptr_nonnull(object);
        memcpy(object, OBJECT, size);
        assert_right_or_unknown(registers_from_amd_binary(object, size, "wanted"), (RegisterUse){360, 512},
                                size == sizeof OBJECT);
        free(object);
    }
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_kernel_never_gets_anothers_counts);
    tcase_add_test(tests, input_cut_short_gives_no_wrong_count);
}
