// The first kernel of MultiplyStacks: a warp multiplies a piece of a window with 64 features of x.
//
// Both 16-bit types fit TF32 exactly, and a value is given as the sum of two TF32 numbers, which
// keeps 21 of its bits. So the sums are all but those of float.
#pragma once

#include "early_launch.cuh"
#include "teams.cuh"

namespace cukeel::detail {

constexpr int stack_lane_features = 8;
constexpr int stack_tile_features = 64;
constexpr int warps_per_block = block_threads / warp_size;

/// totals += a [16, 8] * b [8, 8], spread over the lanes as mma.m16n8k8 defines.
__device__ __forceinline__ void multiply_add([[maybe_unused]] const float (&a)[4],
                                             [[maybe_unused]] float b0, [[maybe_unused]] float b1,
                                             [[maybe_unused]] float (&totals)[4]) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 "
      "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+f"(totals[0]), "+f"(totals[1]), "+f"(totals[2]), "+f"(totals[3])
      : "r"(__float_as_uint(a[0])), "r"(__float_as_uint(a[1])), "r"(__float_as_uint(a[2])),
        "r"(__float_as_uint(a[3])), "r"(__float_as_uint(b0)), "r"(__float_as_uint(b1)));
#else
  __trap();
#endif
}

/// A lane has four cells of the output: two rows, and in each two runs of eight features.
template <typename T>
class WindowTile {
 public:
  __device__ WindowTile(const MultiplyStacks<T>& pass, const Piece& piece, std::int32_t feature)
      : pass_(pass), piece_(piece), feature_(feature) {}

  __device__ void multiply() {
    const auto x = pass_.x.from(within_row(feature_ + group() * stack_lane_features));
#pragma unroll 1
    for (std::int32_t first = 0; first < piece_.length; first += 16) {
      Features gathered[4];
      float values[4][2];
#pragma unroll
      for (int k = 0; k < 4; ++k) {
        const Stack stack = stack_at(first + 4 * k + place_in_group());
        gathered[k] = load<stack_lane_features>(x[stack.column]);
        values[k][0] = value_of(stack, row_of(0));
        values[k][1] = value_of(stack, row_of(2));
      }
      add_eight_stacks({values[0][0], values[0][1], values[1][0], values[1][1]}, gathered[0],
                       gathered[1]);
      add_eight_stacks({values[2][0], values[2][1], values[3][0], values[3][1]}, gathered[2],
                       gathered[3]);
    }
  }

  /// A zero that stands for no entry makes NaN of an infinite x, and in rows that never asked for
  /// it.
  __device__ void redo_unless_finite() {
    float probe = 0;
    for (const auto& cells : totals_) {
      for (const float total : cells) probe = fmaf(total, 0, probe);
    }
    if (probe == 0) return;
#pragma unroll
    for (int cell = 0; cell < 4; ++cell) {
      for (auto& cells : totals_) cells[cell] = 0;
#pragma unroll 1
      for (std::int32_t at = 0; at < piece_.length; ++at) {
        const Stack stack = stack_at(at);
        if ((stack.rows >> row_of(cell) & 1) == 0) continue;
        const float value = value_of(stack, row_of(cell));
        const auto x = load<stack_lane_features>(pass_.x[stack.column] + within_row(start(cell)));
#pragma unroll
        for (int i = 0; i < stack_lane_features; ++i) totals_[i][cell] += value * widen(x[i]);
      }
    }
  }

  __device__ void store() const {
#pragma unroll
    for (int cell = 0; cell < 4; ++cell) {
      Pack<float, stack_lane_features> run;
#pragma unroll
      for (int i = 0; i < stack_lane_features; ++i) run[i] = totals_[i][cell];
      const std::int32_t row = piece_.row * window_rows + row_of(cell);
      if (row >= pass_.rows || start(cell) >= pass_.features) continue;
      if (piece_.slot == no_slot) {
        store_streaming(pass_.output[row] + start(cell), run);
      } else {
        store_streaming(pass_.slots[piece_.slot * window_rows + row_of(cell)] + start(cell), run);
      }
    }
  }

 private:
  using Features = Pack<T, stack_lane_features>;

  static __device__ int group() { return static_cast<int>(threadIdx.x % warp_size / 4); }
  static __device__ int place_in_group() { return static_cast<int>(threadIdx.x % 4); }
  static __device__ int row_of(int cell) { return group() + cell / 2 * 8; }

  [[nodiscard]] __device__ std::int32_t start(int cell) const {
    return feature_ + (2 * place_in_group() + cell % 2) * stack_lane_features;
  }

  [[nodiscard]] __device__ std::int32_t within_row(std::int32_t feature) const {
    return min(feature, pass_.features - stack_lane_features);
  }

  /// Past the end of the piece it is the last one, with no rows.
  [[nodiscard]] __device__ Stack stack_at(std::int32_t at) const {
    Stack stack = load<1>(pass_.stacks.by_window + (piece_.begin + min(at, piece_.length - 1)))[0];
    if (at >= piece_.length) stack.rows = 0;
    return stack;
  }

  [[nodiscard]] __device__ float value_of(const Stack& stack, int row) const {
    const int above = __popc(stack.rows & ((1U << row) - 1));
    return (stack.rows >> row & 1) != 0 ? __ldg(pass_.values + (stack.first_entry + above)) : 0;
  }

  __device__ void add_eight_stacks(const float (&values)[4], const Features& first,
                                   const Features& second) {
    constexpr unsigned tf32_bits = 0xffffe000;
    float high[4];
    float low[4];
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      high[i] = __uint_as_float(__float_as_uint(values[i]) & tf32_bits);
      low[i] = values[i] - high[i];
    }
#pragma unroll
    for (int i = 0; i < stack_lane_features; ++i) {
      multiply_add(low, widen(first[i]), widen(second[i]), totals_[i]);
      multiply_add(high, widen(first[i]), widen(second[i]), totals_[i]);
    }
  }

  const MultiplyStacks<T>& pass_;
  const Piece& piece_;
  std::int32_t feature_;
  float totals_[stack_lane_features][4] = {};  ///< By the place in a run, and then by cell.
};

/// Neighbouring warps take the tiles of one piece, and so share its stacks and values in L1.
template <typename T>
__global__ void __launch_bounds__(block_threads)
    multiply_stacks_kernel(const MultiplyStacks<T> pass, std::int32_t tiles) {
  let_next_kernel_start();
  const std::int64_t warp = std::int64_t{blockIdx.x} * warps_per_block + threadIdx.x / warp_size;
  if (warp / tiles >= pass.stacks.schedule.counts.pieces) return;
  const Piece piece = pass.stacks.schedule.pieces[warp / tiles];
  WindowTile<T> tile(pass, piece, static_cast<std::int32_t>(warp % tiles) * stack_tile_features);
  tile.multiply();
  tile.redo_unless_finite();
  tile.store();
}

}  // namespace cukeel::detail
