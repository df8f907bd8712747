// cukeel::spmm for ctypes. Every function returns null, or else what went wrong.
#include <cuda_runtime_api.h>

#include <cstdint>
#include <cukeel/spmm.hpp>

namespace {

using cukeel::Executor;
using Floats = const cukeel::Span<float>&;
using Halves = const cukeel::Span<std::uint16_t>&;
using Indices = const cukeel::Span<std::int32_t>&;
using Bytes = const cukeel::Span<std::byte>&;

/// Keeps freed memory for the next plan, as a framework's allocator does.
class Pool : public cukeel::Allocator {
 public:
  void* allocate(std::size_t bytes) override {
    cudaMemPool_t pool = nullptr;
    std::uint64_t keep_all = UINT64_MAX;
    int device = 0;
    void* memory = nullptr;
    const bool done =
        cudaGetDevice(&device) == cudaSuccess &&
        cudaDeviceGetMemPool(&pool, device) == cudaSuccess &&
        cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep_all) == cudaSuccess &&
        cudaMallocAsync(&memory, bytes, stream) == cudaSuccess;
    return done ? memory : nullptr;
  }

  void release(void* memory) override { static_cast<void>(cudaFreeAsync(memory, stream)); }

  cudaStream_t stream = nullptr;
};

const char* reported(const cukeel::Status& status) {
  static cukeel::Status last;
  last = status;
  return last.ok() ? nullptr : last.message();
}

}  // namespace

struct Plans {
  Pool pool;
  cukeel::SparsePlan sparse;
  cukeel::SegmentPlan segment;
};

extern "C" {

const char* create_plans(cudaStream_t stream, Plans*& plans) {
  plans = new Plans;
  plans->pool.stream = stream;
  return nullptr;
}

const char* destroy_plans(cudaStream_t /*stream*/, Plans* plans) {
  delete plans;
  return nullptr;
}

const char* build_sparse(cudaStream_t stream, Plans& plans, std::int64_t rows, std::int64_t columns,
                         std::int64_t relations, Indices offsets, Indices row_indices,
                         Indices column_indices, Indices relation_indices,
                         std::int64_t forward_only, std::int64_t pooled,
                         std::int64_t tensor_cores) {
  return reported(plans.sparse.build(
      Executor::cuda(stream),
      {rows, columns, relations, offsets, row_indices, column_indices, relation_indices},
      {forward_only != 0, pooled != 0 ? &plans.pool : nullptr, tensor_cores != 0}));
}

const char* build_segments(cudaStream_t stream, Plans& plans, std::int64_t rows, Indices degrees) {
  return reported(plans.segment.build(Executor::cuda(stream), {rows, degrees}));
}

const char* sizes(cudaStream_t /*stream*/, const Plans& plans, std::int64_t features,
                  std::int64_t& workspace_bytes, std::int64_t& arranged, std::int64_t& plan_bytes) {
  workspace_bytes = cukeel::spmm_forward_workspace_bytes<float>(plans.sparse, features) +
                    cukeel::spmm_backward_workspace_bytes<float>(plans.sparse, features) +
                    cukeel::segment_mean_forward_workspace_bytes<float>(plans.segment, features);
  arranged = cukeel::spmm_arranged_size(plans.sparse);
  plan_bytes = plans.sparse.bytes();
  return nullptr;
}

const char* arrange(cudaStream_t stream, const Plans& plans, Floats values, Floats arranged) {
  return reported(
      cukeel::spmm_arrange_values<float>(Executor::cuda(stream), plans.sparse, values, arranged));
}

const char* forward(cudaStream_t stream, const Plans& plans, std::int64_t features,
                    std::int64_t reduce, Floats values, Floats x, Floats relation, Floats y,
                    Bytes workspace) {
  const cukeel::SpmmInputs<float> inputs{features, values, x, relation,
                                         static_cast<cukeel::Reduce>(reduce)};
  return reported(spmm_forward(Executor::cuda(stream), plans.sparse, inputs, y, workspace));
}

const char* forward_in_16_bits(cudaStream_t stream, const Plans& plans, std::int64_t features,
                               std::int64_t is_bfloat, Floats values, Halves x, Halves y,
                               Bytes workspace) {
  const auto run = [&](auto element) {
    using T = decltype(element);
    const cukeel::SpmmInputs<T> inputs{
        features, values, {reinterpret_cast<const T*>(x.data), x.size}};
    return spmm_forward(Executor::cuda(stream), plans.sparse, inputs,
                        {reinterpret_cast<T*>(y.data), y.size}, workspace);
  };
  return reported(is_bfloat != 0 ? run(cukeel::BFloat16{}) : run(cukeel::Float16{}));
}

const char* backward_in_bfloat16(cudaStream_t stream, const Plans& plans, std::int64_t features,
                                 Floats values, Halves grad_y, Halves grad_x, Bytes workspace) {
  using T = cukeel::BFloat16;
  return reported(spmm_backward(Executor::cuda(stream), plans.sparse,
                                cukeel::SpmmInputs<T>{features, values}, {},
                                {reinterpret_cast<const T*>(grad_y.data), grad_y.size},
                                {{}, {reinterpret_cast<T*>(grad_x.data), grad_x.size}}, workspace));
}

const char* backward(cudaStream_t stream, const Plans& plans, std::int64_t features,
                     std::int64_t reduce, Floats values, Floats x, Floats relation, Floats arranged,
                     Floats y, Floats grad_y, Floats grad_values, Floats grad_x,
                     Floats grad_relation, Bytes workspace) {
  cukeel::SpmmInputs<float> inputs{features, values, x, relation,
                                   static_cast<cukeel::Reduce>(reduce)};
  inputs.arranged_values = arranged;
  return reported(spmm_backward(Executor::cuda(stream), plans.sparse, inputs, y, grad_y,
                                {grad_values, grad_x, grad_relation}, workspace));
}

const char* mean_forward(cudaStream_t stream, const Plans& plans, std::int64_t features, Floats x,
                         Floats y, Bytes workspace) {
  return reported(cukeel::segment_mean_forward<float>(Executor::cuda(stream), plans.segment,
                                                      {features}, x, y, workspace));
}

const char* mean_backward(cudaStream_t stream, const Plans& plans, std::int64_t features,
                          Floats grad_y, Floats grad_x) {
  return reported(cukeel::segment_mean_backward<float>(Executor::cuda(stream), plans.segment,
                                                       {features}, grad_y, grad_x));
}

}  // extern "C"
