/* Coalescing of global memory accesses.
 *
 * Each lane accesses one element at every place that its work-group visits, and the host chooses how far
 * apart the lanes' elements are. */

PATTERN_KERNEL(read_1, sum += ACCESS(uchar, 0))
PATTERN_KERNEL(read_2, sum += ACCESS(ushort, 0))
PATTERN_KERNEL(read_4, sum += ACCESS(uint, 0))
PATTERN_KERNEL(read_8, pairs += ACCESS(uint2, 0))
PATTERN_KERNEL(read_16, quads += ACCESS(uint4, 0))

/* The word follows from its address, so work-groups that meet write the same, and from `extra`, which changes
 * with every launch, so that an old word cannot pass for a new one. */
PATTERN_KERNEL(write_4, sum += (ACCESS(uint, 0) = (address ^ extra) * 0x9E3779B1u))
