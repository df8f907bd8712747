// Finds out whether a schedule's short pieces suit passes/sweep_pieces.cuh.
#pragma once

#include <cstdint>

#include "../schedule.hpp"
#include "steps.hpp"

namespace cukeel::detail {

/// Runs over the pieces, longest first.
struct SurveyPieces {
  const Piece* pieces;
  const std::int32_t* gathered;  ///< Which of `gathered_rows` rows each entry picks.
  std::int32_t gathered_rows;
  ScheduleCounts* counts;

  CUKEEL_HOST_DEVICE void operator()(std::int64_t place) const {
    constexpr int places_per_sample = 61;
    const Piece piece = pieces[place];
    if (piece.length > longest_swept_piece) return;
    if (place == 0 || pieces[place - 1].length > longest_swept_piece) {
      counts->long_pieces = static_cast<std::int32_t>(place);
    }
    if (place % places_per_sample != 0 || piece.length == 0) return;
    const std::int32_t* row = gathered + piece.begin;
    const std::int32_t middle_half = row[piece.length * 3 / 4] - row[piece.length / 4];
    const bool is_scattered =
        piece.length >= shortest_swept_piece && middle_half > gathered_rows / 4;
    atomic_add(&counts->scattered_surplus, is_scattered ? piece.length : -piece.length);
  }
};

}  // namespace cukeel::detail
