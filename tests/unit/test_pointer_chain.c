#include "bench/common/pointer_chain.h"
#include "tests/support/unit.h"

#include <stdlib.h>

START_TEST(the_links_form_one_cycle_through_every_node) {
    Random random = {(uint64_t)_i};
    size_t run = _i % 2 ? 4 : 1, spacing = 16;
    for (size_t count = 48; count < 70000; count = count * 137 / 100) {
        double wanted = (double)count;
        size_t nodes = chain_round(wanted);
        ck_assert_double_eq_tol((double)nodes, wanted, wanted / 15);
        PointerChain cycle = chain_new(&random, nodes, spacing, run);
        cycle.scatter_mask = (uint32_t)spacing - 4;
        uint32_t *table = calloc(nodes, spacing), offset = chain_offset(&cycle, 0);
        uint8_t *seen = calloc(nodes, 1);
        chain_link(&cycle, table);
        size_t faults = 0;
        for (size_t position = 0; position < nodes; position++) {
            faults += offset != chain_offset(&cycle, position) || seen[offset / spacing]++;
            faults +=
                offset / spacing / run != chain_offset(&cycle, position - position % run) / spacing / run;
            offset = table[offset / 4];
        }
        ck_assert_uint_eq(faults, 0);
        ck_assert_uint_eq(offset, chain_offset(&cycle, 0));
        free(table);
        free(seen);
    }
}

START_TEST(no_prefetcher_could_follow_it) {
    Random random = {(uint64_t)_i};
    PointerChain cycle = chain_new(&random, (size_t)(8 + _i) << 11, 64, 1);
    size_t same_stride = 0, same_page = 0;
    for (size_t at = 0; at < cycle.nodes; at++) {
        uint32_t a = chain_offset(&cycle, at), b = chain_offset(&cycle, at + 1),
                 c = chain_offset(&cycle, at + 2);
        same_stride += b - a == c - b;
        same_page += a / 4096 == b / 4096;
    }
    ck_assert_uint_lt(same_stride, cycle.nodes / 100);
    ck_assert_uint_lt(same_page, cycle.nodes / 50);
}

/* Without scatter, nodes a page apart would all fall into one set. */
START_TEST(scattered_nodes_use_every_set_alike) {
    Random random = {1};
    PointerChain cycle = chain_new(&random, 512, _i ? 4096 : 256, 1);
    cycle.scatter_mask = cycle.spacing - 64;
    int ways[64] = {0};
    for (size_t position = 0; position < cycle.nodes; position++)
        ways[chain_offset(&cycle, position) / 64 % 64]++;
    for (size_t set = 0; set < 64; set++)
        ck_assert_int_le(abs(ways[set] - 8), 4);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, the_links_form_one_cycle_through_every_node, 0, 4);
    tcase_add_loop_test(tests, no_prefetcher_could_follow_it, 0, 8);
    tcase_add_loop_test(tests, scattered_nodes_use_every_set_alike, 0, 2);
}
