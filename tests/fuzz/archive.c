/* The archives of tarry merge. */
#include "reader/archive/archive.h"
#include "tests/fuzz/commands.h"

#include <zstd.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);

/* Mutations of compressed bytes stop at the checksum, so most go into the unpacked index. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed)
{
    static uint8_t index[1 << 14], packed[ZSTD_COMPRESSBOUND(sizeof index)];
    struct archive_trailer trailer;
    if (seed % 8 == 0 || size < sizeof trailer)
        return LLVMFuzzerMutate(data, size, most);
    size_t end = size - sizeof trailer;
    memcpy(&trailer, data + end, sizeof trailer);
    size_t start = end - MIN(trailer.index_size, end);
    size_t length = ZSTD_decompress(index, sizeof index, data + start, end - start);
    if (ZSTD_isError(length))
        return LLVMFuzzerMutate(data, size, most);
    trailer.index_size =
        ZSTD_compress(packed, sizeof packed, index, LLVMFuzzerMutate(index, length, sizeof index), 1);
    if (start + trailer.index_size + sizeof trailer > most)
        return size;
    memcpy(mempcpy(data + start, packed, trailer.index_size), &trailer, sizeof trailer);
    return start + trailer.index_size + sizeof trailer;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    with_run_in(data, size, use_run);
    return 0;
}
