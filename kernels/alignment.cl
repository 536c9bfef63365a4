/* Alignment and the layout of records.
 *
 * Each lane reads one word or one record at every place that its work-group visits. The host chooses where
 * the lanes' records begin, so one kernel serves a size both packed and padded. A packed record is read field
 * by field, as a compiler must when it knows only the fields' alignment; a padded one is read at once. */

PATTERN_KERNEL(read_word, sum += ACCESS(uint, 0))
PATTERN_KERNEL(read_8, pairs += ACCESS(uint2, 0))
PATTERN_KERNEL(read_16, quads += ACCESS(uint4, 0))

/* Fields are `extra` bytes apart: their own size in a record, or an array's in a structure of arrays. */
PATTERN_KERNEL(read_three_words, sum += ACCESS(uint, 0) + ACCESS(uint, extra) + ACCESS(uint, 2 * extra))
PATTERN_KERNEL(read_five_halves, sum += ACCESS(ushort, 0) + ACCESS(ushort, extra) +
                                        ACCESS(ushort, 2 * extra) + ACCESS(ushort, 3 * extra) +
                                        ACCESS(ushort, 4 * extra))
