// Chooses and launches the kernels of each pass.
#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "../element_types.hpp"
#include "../for_each.cuh"
#include "core/launch.cuh"
#include "early_launch.cuh"
#include "launch_vector.cuh"
#include "merge_slots.cuh"
#include "multiply_stacks.cuh"
#include "reduce_pieces.cuh"
#include "sum_features.cuh"
#include "sweep_pieces.cuh"

namespace cukeel::detail {
namespace {

constexpr std::int64_t cache_line_bytes = 128;

/// The features of the widest slab, in whole cache lines, that keeps `rows` rows within a budget.
template <typename T>
std::int64_t slab_features(std::int32_t rows, std::int64_t budget_bytes) {
  const std::int64_t lines = budget_bytes / cache_line_bytes / greater(rows, 1);
  return greater<std::int64_t>(lines, 1) * cache_line_bytes / std::int64_t{sizeof(T)};
}

template <typename T>
std::int64_t widest_slab(const ReduceRows<T>& pass, int l2_bytes) {
  constexpr std::int64_t line = cache_line_bytes / sizeof(T);
  // Rows that are read only once gain nothing from a narrow slab.
  if (pass.first_indices == nullptr || pass.entries <= pass.first_rows) return pass.features;
  // A slab that straddles cache lines fetches those at its edges twice, so it must be wider.
  if (pass.features % line != 0) return 4 * line;
  // Two lines halve the passes over the entries, if L2 has room to spare. More only crowd L1.
  return lesser(slab_features<T>(pass.first_rows, l2_bytes / 4), 2 * line);
}

/// A block with only a few entries ends sooner than the GPU can start the next, so teams take
/// short pieces several at a time, as long as that leaves enough teams.
int pieces_per_team(std::int32_t pieces, std::int32_t entries, std::int32_t tiles) {
  constexpr std::int64_t wanted_entries = 32;
  constexpr std::int64_t wanted_teams = 65536;
  const std::int64_t by_length = wanted_entries * pieces / greater(entries, 1);
  const std::int64_t by_count = std::int64_t{pieces} * tiles / wanted_teams;
  return static_cast<int>(std::clamp<std::int64_t>(lesser(by_length, by_count), 1, max_rounds));
}

/// Calls `function` with the widest access, as an integral_constant, that all the arrays allow.
template <typename T, typename Function, typename... Arrays>
Status with_width(const Function& function, std::int32_t features, const Arrays&... arrays) {
  constexpr int width = vector_bytes / sizeof(T);
  const bool aligned =
      ((is_aligned(arrays.data, vector_bytes) && arrays.stride % width == 0) && ...);
  if (aligned && features % width == 0) return function(std::integral_constant<int, width>{});
  return function(std::integral_constant<int, 1>{});
}

template <typename T, int Width>
__global__ void __launch_bounds__(block_threads)
    spread_rows_kernel(const SpreadRows<T> pass, const TeamTiling<Width> tiling) {
  const std::int32_t feature = tiling.feature();
  if (tiling.item() >= pass.schedule.counts.pieces || feature >= pass.features) return;
  const Piece piece = pass.schedule.pieces[tiling.item()];
  if (piece.length == 0) return;
  const std::int32_t degree =
      piece.slot == no_slot ? piece.length : pass.schedule.degrees[piece.row];
  const auto share = divided(load<Width>(pass.input[piece.row] + feature), degree);
#pragma unroll 4
  for (std::int32_t row = piece.begin; row < piece.begin + piece.length; ++row) {
    store_streaming(pass.output[row] + feature, share);
  }
}

/// Only for these is the sweep built, since each takes time to compile.
template <typename Term, typename T, int Width>
constexpr bool can_sweep =
    std::is_same_v<T, float> && Width > 1 && !Term::paired &&
    (is_extreme<Term> || std::is_same_v<Term, SumOfMessages<false, Combine::mul>>);

/// L2 holds a smaller slab anyway, and of a larger one too few rows are read twice in a sweep.
template <typename T>
bool gains_from_sweep(const ReduceRows<T>& pass, int l2_bytes) {
  const std::int64_t slab_bytes = pass.first_rows * cache_line_bytes;
  return pass.schedule.counts.scattered_surplus > 0 && pass.value_places == nullptr &&
         slab_bytes > l2_bytes && slab_bytes < std::int64_t{6} * l2_bytes &&
         pass.features * sizeof(T) % cache_line_bytes == 0;
}

template <typename Term, int Width, typename T>
Status reduce_pieces(const char* operation, cudaStream_t stream, ReduceRows<T> pass) {
  ScheduleCounts& counts = pass.schedule.counts;
  int l2_bytes = 0;
  CUKEEL_RETURN_IF_FAILED(device_attribute(operation, cudaDevAttrL2CacheSize, l2_bytes));
  if constexpr (can_sweep<Term, T, Width>) {
    if (gains_from_sweep(pass, l2_bytes)) {
      const std::int32_t teams = ceil_div(counts.pieces - counts.long_pieces, team_size);
      CUKEEL_RETURN_IF_FAILED(
          launch(operation, sweep_pieces_kernel<Term, T, Width>,
                 {TeamTiling<Width>{0}.grid(teams, pass.features), block_threads}, stream, pass));
      counts.pieces = counts.long_pieces;
      if (counts.pieces == 0) return {};
    }
  }
  const auto tiling = TeamTiling<Width>::covering(pass.features, widest_slab(pass, l2_bytes));
  const int rounds =
      pieces_per_team(counts.pieces, pass.entries, ceil_div(pass.features, team_size * Width));
  const dim3 grid = tiling.grid(ceil_div(counts.pieces, rounds), pass.features);
  return launch(operation, reduce_pieces_kernel<Term, T, Width>, {grid, block_threads}, stream,
                pass, tiling, rounds);
}

template <int Width, typename T>
Status merge_slots(const char* operation, cudaStream_t stream, const ReduceRows<T>& pass) {
  const ScheduleCounts& counts = pass.schedule.counts;
  if (counts.slots == 0) return {};

  constexpr int slot_width = lesser<int>(Width, vector_bytes / sizeof(Wide<T>));
  const std::int32_t teams = counts.heavy_rows * teams_per_block + counts.light_rows;
  return launch_early(operation, merge_slots_kernel<T, slot_width>,
                      {TeamTiling<slot_width>{0}.grid(teams, pass.features), block_threads}, stream,
                      pass);
}

template <typename Term, int Width, typename T>
Status sum_features(const char* operation, cudaStream_t stream, const SumFeatures<T>& pass) {
  // Not the device's L2 size, because here the slabs set the order of summation.
  constexpr std::int64_t budget_bytes = 48'000'000;
  const auto slab = static_cast<std::int32_t>(slab_features<T>(pass.x_rows, budget_bytes));
  const dim3 grid(static_cast<unsigned>(ceil_div(pass.entries, block_threads)));
  // Without features there is still one launch, which writes the zeros.
  std::int32_t begin = 0;
  do {
    const std::int32_t end = lesser(begin + slab, pass.features);
    CUKEEL_RETURN_IF_FAILED(launch(operation, sum_features_kernel<Term, T, Width>,
                                   {grid, block_threads}, stream, pass, begin, end));
    begin = end;
  } while (begin < pass.features);
  return {};
}

}  // namespace

template <typename T>
Status CudaPasses<T>::run(const ReduceRows<T>& pass) const {
  if (is_matrix_times_vector(pass)) return launch_vector(operation, stream, pass);
  const auto run_at_width = [&](auto width) {
    using Width = decltype(width);
    const auto reduce = [&](auto term) {
      return reduce_pieces<decltype(term), Width::value>(operation, stream, pass);
    };
    CUKEEL_RETURN_IF_FAILED(pass.with_term(reduce));
    return merge_slots<Width::value>(operation, stream, pass);
  };
  return with_width<T>(run_at_width, pass.features, pass.first, pass.second, pass.result, pass.own,
                       pass.slots, pass.output);
}

template <typename T>
Status CudaPasses<T>::run([[maybe_unused]] const MultiplyStacks<T>& pass) const {
  if constexpr (is_16_bit<T>) {
    const std::int32_t tiles = ceil_div(pass.features, stack_tile_features);
    const std::int64_t warps = std::int64_t{pass.stacks.schedule.counts.pieces} * tiles;
    const auto blocks = static_cast<unsigned>(ceil_div<std::int64_t>(warps, warps_per_block));
    CUKEEL_RETURN_IF_FAILED(
        launch(operation, multiply_stacks_kernel<T>, {blocks, block_threads}, stream, pass, tiles));
    ReduceRows<T> windows;  // Each as one long row
    windows.schedule = pass.stacks.schedule;
    windows.features = window_rows * pass.features;
    windows.slots = {pass.slots.data, windows.features};
    windows.output = {pass.output.data, windows.features};
    windows.output_elements = std::int64_t{pass.rows} * pass.features;
    return merge_slots<stack_lane_features>(operation, stream, windows);
  } else {
    return Status::failure(StatusCode::invalid_argument, "%s: stacks need 16 bits", operation);
  }
}

template <typename T>
Status CudaPasses<T>::run(const SumFeatures<T>& pass) const {
  const auto run_at_width = [&](auto width) {
    return pass.with_term([&](auto term) {
      return sum_features<decltype(term), decltype(width)::value>(operation, stream, pass);
    });
  };
  return with_width<T>(run_at_width, pass.features, pass.x, pass.relation, pass.y, pass.grad_y);
}

template <typename T>
Status CudaPasses<T>::run(const SpreadRows<T>& pass) const {
  const auto run_at_width = [&](auto width) {
    constexpr int lane_features = decltype(width)::value;
    const auto tiling = TeamTiling<lane_features>::covering(pass.features, pass.features);
    const dim3 grid = tiling.grid(pass.schedule.counts.pieces, pass.features);
    return launch(operation, spread_rows_kernel<T, lane_features>, {grid, block_threads}, stream,
                  pass, tiling);
  };
  return with_width<T>(run_at_width, pass.features, pass.input, pass.output);
}

template <typename T>
Status CudaPasses<T>::run(const MoveValues<Wide<T>>& pass) const {
  return launch_for_each(operation, stream, pass.entries, pass);
}

#define CUKEEL_INSTANTIATE(T) template struct CudaPasses<T>
CUKEEL_FOR_EACH_ELEMENT(CUKEEL_INSTANTIATE);

}  // namespace cukeel::detail
