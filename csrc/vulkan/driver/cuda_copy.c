#include "vulkan/driver/cuda_copy.h"

#include "system/arithmetic.h"
#include "vulkan/driver/cuda_library.h"

enum {
    THREADS = 256
};

_Static_assert(offsetof(gs_cuda_copy, axes) == 32 && sizeof(gs_cuda_copy) == 1056, "see the PTX");

// Vulkan cannot see the array, and CUDA's own copies take neither negative strides nor many axes.
// The driver compiles this PTX. Each thread moves one element.
static const char kernel_text[] =
    ".version 6.0\n"
    ".target sm_50\n"
    ".address_size 64\n"
    ".visible .entry copy(.param .align 8 .b8 job[1056]) {\n"
    "    .reg .b64 dense, strided, count, index, axis, length, stride, place, from, to, bits;\n"
    "    .reg .b32 size, writes, block, threads, thread;\n"
    "    .reg .pred p;\n"
    "    ld.param.u64 dense, [job];\n"
    "    ld.param.u64 strided, [job+8];\n"
    "    ld.param.u64 count, [job+16];\n"
    "    ld.param.u32 size, [job+24];\n"
    "    ld.param.u32 writes, [job+28];\n"
    "    mov.u32 block, %ctaid.x;\n"
    "    mov.u32 threads, %ntid.x;\n"
    "    mov.u32 thread, %tid.x;\n"
    "    cvt.u64.u32 index, thread;\n"
    "    mad.wide.u32 index, block, threads, index;\n"
    "    setp.ge.u64 p, index, count;\n"
    "    @p ret;\n"
    "    cvt.u64.u32 stride, size;\n"
    "    mad.lo.u64 dense, index, stride, dense;\n"
    "    mov.u64 axis, job;\n"
    // strided += index % length * stride, and index /= length, until nothing is left of it.
    "next_axis:\n"
    "    ld.param.u64 length, [axis+32];\n"
    "    ld.param.u64 stride, [axis+40];\n"
    "    rem.u64 place, index, length;\n"
    "    div.u64 index, index, length;\n"
    "    mad.lo.s64 strided, place, stride, strided;\n"
    "    add.u64 axis, axis, 16;\n"
    "    setp.ne.u64 p, index, 0;\n"
    "    @p bra next_axis;\n"
    "    setp.ne.u32 p, writes, 0;\n"
    "    selp.b64 from, dense, strided, p;\n"
    "    selp.b64 to, strided, dense, p;\n"
    "    setp.eq.u32 p, size, 1; @p ld.global.u8 bits, [from];  @p st.global.u8 [to], bits;\n"
    "    setp.eq.u32 p, size, 2; @p ld.global.u16 bits, [from]; @p st.global.u16 [to], bits;\n"
    "    setp.eq.u32 p, size, 4; @p ld.global.u32 bits, [from]; @p st.global.u32 [to], bits;\n"
    "    setp.eq.u32 p, size, 8; @p ld.global.u64 bits, [from]; @p st.global.u64 [to], bits;\n"
    "}\n";

static gs_status compile(void **kernel) {
    void *module = NULL;
    GS_TRY(gs_cu_check(gs_cu.cuModuleLoadData(&module, kernel_text), "compile a strided copy"));
    return gs_cu_check(gs_cu.cuModuleGetFunction(kernel, module, "copy"), "find a strided copy");
}

gs_status gs_cuda_start_copy(gs_cuda_state *cuda, uint64_t dense, const gs_array *array,
                             bool writes_array) {
    const size_t size = array->dtype.size;
    gs_cuda_copy job = {dense, (uintptr_t)array->data, 1, size, writes_array, {{0}}};
    bool is_dense = true;
    for (int i = 0, axis = array->ndim - 1; axis >= 0; i++, axis--) {
        job.axes[i] = (struct gs_cuda_axis){array->shape[axis], array->strides[axis]};
        is_dense &= array->shape[axis] == 1 || array->strides[axis] == (int64_t)(job.count * size);
        job.count *= array->shape[axis];
    }
    if (job.count == 0) {
        return GS_OK;
    }
    if (is_dense) {
        const uint64_t from = writes_array ? dense : job.strided;
        const uint64_t to = writes_array ? job.strided : dense;
        return gs_cu_check(gs_cu.cuMemcpyDtoDAsync_v2(to, from, job.count * size, cuda->stream),
                           "copy");
    }
    GS_TRY(cuda->copy_kernel ? GS_OK : compile(&cuda->copy_kernel));
    const unsigned blocks = gs_round_up(job.count, THREADS) / THREADS;
    void *arguments[] = {&job};
    return gs_cu_check(gs_cu.cuLaunchKernel(cuda->copy_kernel, blocks, 1, 1, THREADS, 1, 1, 0,
                                            cuda->stream, arguments, NULL),
                       "copy");
}
