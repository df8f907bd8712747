// Runs a recurrence along the contiguous axis at the speed of a copy.
//
// One thread must walk a row, but threads that each read their own row from global memory waste
// most of every transaction. So a block moves tiles of rows x steps through shared memory: all its
// threads copy along the rows, with later tiles in flight, and then one thread per row computes.
//
// A memory sector that two tiles each wrote half of would cost a read as well. So a row does not
// begin in its first tile's first column, but a `lead` further, where its address puts it.
#pragma once

#include <cuda_pipeline_primitives.h>

#include <cstdint>
#include <type_traits>

#include "core/portable.hpp"
#include "recurrence.hpp"
#include "scan_plan.hpp"

namespace cukeel::detail {

/// One block's view of the signals and of its shared memory.
template <typename R>
class BlockScan {
 public:
  __device__ BlockScan(const Signals<R>& signals, const ScanPlan& plan, float* shared)
      : signals_(signals),
        plan_(plan),
        shared_(shared),
        first_row_(std::int64_t{blockIdx.x} * plan.tiling.rows),
        rows_(static_cast<int>(lesser<std::int64_t>(plan.tiling.rows, plan.rows - first_row_))) {}

  [[nodiscard]] __device__ bool owns_row() const { return thread() < rows_; }
  [[nodiscard]] __device__ std::int64_t own_row() const { return first_row_ + thread(); }

  /// Starts copying a tile in. Chips before sm_80 finish the copy here.
  __device__ void fetch(std::int64_t turn, int stage) const {
    if (turn < plan_.tiles) {
      for_each_share(turn, [&](auto piece, int cell, std::int64_t at) {
#pragma unroll
        for (int i = 0; i < R::inputs; ++i) {
          __pipeline_memcpy_async(plane(i, stage) + cell, signals_.inputs[i] + at, sizeof(piece));
        }
      });
    }
    // An empty group too, so that the tile awaited is always equally far back.
    __pipeline_commit();
  }

  /// A thread drains the very cells that it fetches, so a fetch may follow with no barrier.
  __device__ void drain(std::int64_t turn, int stage) const {
    for_each_share(turn, [&](auto piece, int cell, std::int64_t at) {
      using Piece = decltype(piece);
#pragma unroll
      for (int i = 0; i < R::outputs; ++i) {
        *reinterpret_cast<Piece*>(signals_.outputs[i] + at) =
            *reinterpret_cast<const Piece*>(plane(i, stage) + cell);
      }
    });
  }

  /// Replaces the inputs in this thread's row of a tile with the outputs.
  __device__ void compute(const R& recurrence, typename R::State& state, std::int64_t turn,
                          int stage) const {
    Signals<R> row;
    const int cell = thread() * plan_.tiling.pitch();
#pragma unroll
    for (int i = 0; i < R::inputs; ++i) row.inputs[i] = plane(i, stage) + cell;
#pragma unroll
    for (int i = 0; i < R::outputs; ++i) row.outputs[i] = plane(i, stage) + cell;

    // Single steps up to the first whole quad and after the last.
    const Columns columns = columns_of(turn, lead_of(thread()));
    const int body = lesser(ceil_div(columns.begin, quad) * quad, columns.end);
    const int quads = (columns.end - body) / quad;
    const Columns head{columns.begin, body};
    const Columns tail{body + quads * quad, columns.end};
    const Columns before = R::runs_backward ? tail : head;
    const Columns after = R::runs_backward ? head : tail;
    run_steps(recurrence, state, row, before.begin, before.end - before.begin);
    if (quads > 0) run_quads(recurrence, state, row, body / quad, quads);
    run_steps(recurrence, state, row, after.begin, after.end - after.begin);
  }

 private:
  struct Columns {
    int begin;
    int end;
  };

  static __device__ int thread() { return static_cast<int>(threadIdx.x); }

  [[nodiscard]] __device__ float* plane(int signal, int stage) const {
    const int earlier_stages = signal < R::inputs ? stage : plan_.tiling.stages - 1;
    return shared_ + (earlier_stages * R::inputs + signal) * plan_.tiling.plane_floats();
  }

  [[nodiscard]] __device__ std::int64_t first_column(std::int64_t turn) const {
    return R::visited(turn, plan_.tiles) * plan_.tiling.steps;
  }

  [[nodiscard]] __device__ int lead_of(int row) const {
    // Only the low bits matter, so the product may wrap.
    const auto offset =
        static_cast<unsigned>(first_row_ + row) * static_cast<unsigned>(plan_.steps);
    return static_cast<int>((plan_.first_lead + offset) & (plan_.tiling.alignment - 1U));
  }

  /// The columns of a tile that a row fills.
  [[nodiscard]] __device__ Columns columns_of(std::int64_t turn, int lead) const {
    const int width = plan_.tiling.steps;
    const std::int64_t first = first_column(turn);
    const auto left = static_cast<int>(lesser<std::int64_t>(plan_.steps - first, width));
    return {first == 0 ? lead : 0, greater(lesser(left + lead, width), 0)};
  }

  /// Calls copy(Piece{}, offset in a plane, offset in a signal) for this thread's share of a tile.
  template <typename Copy>
  __device__ void for_each_share(std::int64_t turn, Copy copy) const {
    if (plan_.has_leads) {
      plan_.copies_quads ? for_each_piece<Quad, true>(turn, copy)
                         : for_each_piece<float, true>(turn, copy);
    } else {
      plan_.copies_quads ? for_each_piece<Quad, false>(turn, copy)
                         : for_each_piece<float, false>(turn, copy);
    }
  }

  template <typename Piece, bool HasLeads, typename Copy>
  __device__ void for_each_piece(std::int64_t turn, Copy copy) const {
    constexpr int width = std::is_same_v<Piece, Quad> ? quad : 1;
    const int copiers = 1 << plan_.log2_row_copiers;
    const int first_row = thread() >> plan_.log2_row_copiers;
    const int row_stride = plan_.tiling.threads >> plan_.log2_row_copiers;
    const int pitch = plan_.tiling.pitch();
    const std::int64_t origin = (first_row_ + first_row) * plan_.steps + first_column(turn);
    const int first_piece = thread() & (copiers - 1);

#pragma unroll 1
    for (int column = first_piece * width; column < plan_.tiling.steps; column += copiers * width) {
      int cell = first_row * pitch + column;
      std::int64_t at = origin + column;
#pragma unroll 2
      for (int row = first_row; row < rows_; row += row_stride) {
        const int lead = HasLeads ? lead_of(row) : 0;
        const Columns filled = columns_of(turn, lead);
        if (column >= filled.begin && column + width <= filled.end) {
          copy(Piece{}, cell, at - lead);
        } else if constexpr (HasLeads && width > 1) {
          // A quad that the row begins or ends in.
          const int end = lesser(filled.end - column, width);
#pragma unroll 1
          for (int i = greater(filled.begin - column, 0); i < end; ++i) {
            copy(float{}, cell + i, at - lead + i);
          }
        }
        cell += row_stride * pitch;
        at += row_stride * plan_.steps;
      }
    }
  }

  static __device__ Array<Quad, R::inputs> load_quad(const Signals<R>& row, int position) {
    Array<Quad, R::inputs> loaded;
#pragma unroll
    for (int i = 0; i < R::inputs; ++i) {
      loaded[i] = reinterpret_cast<const Quad*>(row.inputs[i])[position];
    }
    return loaded;
  }

  static __device__ void run_quads(const R& recurrence, typename R::State& state,
                                   const Signals<R>& row, int first, int quads) {
    auto next = load_quad(row, first + R::visited(0, quads));
    const auto run_quad = [&](int turn) {
      // Loading one quad ahead keeps shared memory's latency off the recurrence's critical path.
      const auto inputs = next;
      next = load_quad(row, first + R::visited(lesser(turn + 1, quads - 1), quads));

      Array<Quad, R::outputs> outputs;
#pragma unroll
      for (int step = 0; step < quad; ++step) {
        const int at = R::visited(step, quad);
        typename R::Input input;
#pragma unroll
        for (int i = 0; i < R::inputs; ++i) input[i] = inputs[i][at];
        const typename R::Output output = recurrence.step(state, input);
#pragma unroll
        for (int i = 0; i < R::outputs; ++i) outputs[i][at] = output[i];
      }
#pragma unroll
      for (int i = 0; i < R::outputs; ++i) {
        reinterpret_cast<Quad*>(row.outputs[i])[first + R::visited(turn, quads)] = outputs[i];
      }
    };

    // In pairs, so that one quad's conversions fill the other's stalls. A pragma does not always
    // get nvcc to do this.
#pragma unroll 1
    for (int turn = 0; turn + 1 < quads; turn += 2) {
      run_quad(turn);
      run_quad(turn + 1);
    }
    if (quads % 2 != 0) run_quad(quads - 1);
  }

  const Signals<R>& signals_;
  const ScanPlan& plan_;
  float* shared_;
  std::int64_t first_row_;
  int rows_;
};

template <typename R>
__global__ void __launch_bounds__(max_scan_threads)
    scan_kernel(R recurrence, Signals<R> signals, ScanPlan plan) {
  extern __shared__ Quad tile_memory[];
  const BlockScan<R> block(signals, plan, tile_memory->items);
  const int stages = plan.tiling.stages;

#pragma unroll 1
  for (int stage = 0; stage < stages; ++stage) block.fetch(stage, stage);
  typename R::State state{};
  if (block.owns_row()) state = recurrence.start(block.own_row());

  int stage = 0;
  for (std::int64_t turn = 0; turn < plan.tiles; ++turn) {
    __pipeline_wait_prior(stages - 1);
    __syncthreads();
    if (block.owns_row()) block.compute(recurrence, state, turn, stage);
    __syncthreads();
    block.drain(turn, stage);
    block.fetch(turn + stages, stage);
    stage = stage + 1 < stages ? stage + 1 : 0;
  }
  if (block.owns_row()) save_sums(state, signals, block.own_row());
}

}  // namespace cukeel::detail
