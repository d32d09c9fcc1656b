// CUB's sorts, for cub_peer.py. Each call returns when its work is done.
#include <cub/cub.cuh>

struct Call {
    void *scratch; // If null, the call only sets `scratch_size`.
    size_t scratch_size;
    void *keys;
    void *sorted_keys;
    int *indices; // Null for keys alone.
    int *sorted_indices;
    int *offsets; // Null for a radix sort of each of the equal rows in turn.
    int rows;
    int count;
    int key_size;
};

template <class Key> static cudaError_t sort_segments(Call &c, Key *keys, Key *sorted) {
    using Sort = cub::DeviceSegmentedSort;
    return c.indices
               ? Sort::StableSortPairs(c.scratch, c.scratch_size, keys, sorted, c.indices,
                                       c.sorted_indices, c.count, c.rows, c.offsets, c.offsets + 1)
               : Sort::SortKeys(c.scratch, c.scratch_size, keys, sorted, c.count, c.rows, c.offsets,
                                c.offsets + 1);
}

template <class Key> static cudaError_t sort_each_row(Call &c, Key *keys, Key *sorted) {
    using Sort = cub::DeviceRadixSort;
    const int length = c.count / c.rows;
    cudaError_t error = cudaSuccess;
    for (int start = 0; start < c.count && error == cudaSuccess; start += length) {
        error = c.indices ? Sort::SortPairs(c.scratch, c.scratch_size, keys + start, sorted + start,
                                            c.indices + start, c.sorted_indices + start, length)
                          : Sort::SortKeys(c.scratch, c.scratch_size, keys + start, sorted + start,
                                           length);
    }
    return error;
}

template <class Key> static cudaError_t sort(Call &c) {
    const auto method = c.offsets ? sort_segments<Key> : sort_each_row<Key>;
    return method(c, static_cast<Key *>(c.keys), static_cast<Key *>(c.sorted_keys));
}

extern "C" int cub_sort(Call *call) {
    const cudaError_t error = call->key_size == 4 ? sort<float>(*call) : sort<double>(*call);
    return error != cudaSuccess ? error : cudaDeviceSynchronize();
}
