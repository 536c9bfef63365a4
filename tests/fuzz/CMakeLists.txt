# test_readers.py compiles the targets with clang. This only records their commands, for clang-tidy.
add_library(fuzz_targets OBJECT EXCLUDE_FROM_ALL target.c curve.c expectations.c job.c report.c)
target_link_libraries(fuzz_targets PRIVATE settings)
