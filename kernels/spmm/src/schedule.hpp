// How rows of very different lengths become even pieces of work.
//
// A short row is one piece, which writes the output. A long row is split: each of its pieces writes
// a slot of the workspace, and a second pass merges the slots in a fixed order. Where a row is cut
// depends on the structure alone and no atomic touches a result, so results repeat bit for bit.
#pragma once

#include <cstdint>

#include "core/portable.hpp"

namespace cukeel::detail {

/// Far enough below 2^31 that a count of rows plus a count of pieces fits in 32 bits.
constexpr std::int64_t max_count = 2'000'000'000;
/// Keeps the bytes of a row of doubles below 2^32.
constexpr std::int64_t max_features = 500'000'000;

constexpr std::int32_t no_slot = -1;
/// Marks a Piece or a SplitRow as unused.
constexpr std::int32_t no_row = -1;
/// Stands in Schedule::begins for a row that has several pieces.
constexpr std::int32_t split_row = -1;

struct alignas(16) Piece {
  std::int32_t begin;  ///< The first entry.
  std::int32_t length;
  std::int32_t row;
  std::int32_t slot;  ///< no_slot if the piece is the whole row.
};

struct SplitRow {
  std::int32_t row;
  std::int32_t first_slot;
  std::int32_t slots;
};

/// A row with more slots than this is heavy: a whole block merges it.
constexpr std::int32_t max_light_slots = 16;

/// The lengths of the pieces that gain from a sweep. Shorter ones are swept along with them.
constexpr std::int32_t shortest_swept_piece = 8;
constexpr std::int32_t longest_swept_piece = 40;

struct ScheduleCounts {
  std::int32_t pieces;
  std::int32_t slots;
  std::int32_t light_rows;
  std::int32_t heavy_rows;
  // Only a kept sparse plan has these.
  std::int32_t long_pieces = 0;  ///< Those too long for a sweep.
  /// Positive if, in most of the others, the gathered rows rise and lie far apart.
  std::int32_t scattered_surplus = 0;
};

struct Schedule {
  Piece* pieces;  ///< Longest first, so that neighbours finish together and the tail is short.
  Piece* split_pieces;  ///< Those that have a slot again, in its place.
  SplitRow* light_rows;
  SplitRow* heavy_rows;
  std::int32_t* degrees;  ///< The entries of each row.
  std::int32_t* begins;   ///< The first entry of each row, or `split_row`.
  std::int32_t rows;
  ScheduleCounts counts;
};

constexpr std::int32_t shortest_piece = 64;

/// Longer pieces mean fewer slots, but a small matrix needs many pieces to fill a GPU.
constexpr std::int32_t base_piece_length(std::int64_t entries) {
  std::int32_t length = shortest_piece;
  while (length < 512 && entries / length > 32768) length *= 2;
  return length;
}

/// A huge row gets longer pieces, or else merging its slots would take longer than filling them.
CUKEEL_HOST_DEVICE std::int32_t piece_length(std::int32_t base_length, std::int32_t row_length) {
  std::int32_t length = base_length;
  while (row_length / length > 16 * length) length *= 2;
  return length;
}

}  // namespace cukeel::detail
