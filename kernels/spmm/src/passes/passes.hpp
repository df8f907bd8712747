// The passes over the data from which every operation is made, and their two implementations.
#pragma once

#include <cstdint>
#include <cukeel/executor.hpp>
#include <cukeel/status.hpp>

#include "../schedule.hpp"
#include "../stacks.hpp"
#include "terms.hpp"

namespace cukeel::detail {

template <typename T>
struct Rows {
  T* data = nullptr;
  std::int32_t stride = 0;

  /// The stride in bytes fits in 32 bits, which makes an address a single GPU instruction.
  CUKEEL_HOST_DEVICE T* operator[](std::int32_t row) const {
    using Byte = std::conditional_t<std::is_const_v<T>, const char, char>;
    const auto stride_bytes = static_cast<std::uint32_t>(stride) * std::uint32_t{sizeof(T)};
    const auto offset = std::uint64_t{static_cast<std::uint32_t>(row)} * stride_bytes;
    return reinterpret_cast<T*>(reinterpret_cast<Byte*>(data) + offset);
  }

  /// The same rows, starting at a feature.
  [[nodiscard]] CUKEEL_HOST_DEVICE Rows from(std::int32_t feature) const {
    return {data + feature, stride};
  }
};

/// output[row] = the reduction of a term over the row's entries. The dense arrays are named as in
/// Operands, and those that are present choose the term.
template <typename T>
struct ReduceRows {
  Schedule schedule{};
  Rule rule;
  std::int32_t entries = 0;
  std::int32_t features = 0;
  const std::int32_t* first_indices = nullptr;  ///< If null, as are values, entry e picks row e.
  const std::int32_t* second_indices = nullptr;
  const Wide<T>* values = nullptr;
  const std::int32_t* value_places = nullptr;  ///< GPU only: which value is each entry's, if given.
  std::int32_t first_rows = 0;
  Rows<const T> first;
  Rows<const T> second;
  Rows<const T> result;
  Rows<const T> own;
  /// Whether a row's sum is divided by its length: once it is whole, so that it is rounded once.
  bool is_mean = false;
  Rows<Wide<T>> slots;
  Rows<T> output;
  std::int64_t output_elements = INT64_MAX;  ///< A window's last row can be cut short.

  template <typename Function>
  auto with_term(const Function& function) const {
    // A matrix without entries has no values either.
    if (values == nullptr && rule.reduce == Reduce::add) return function(SumOfRows{});
    return with_flag(second.data != nullptr, [&](auto paired) {
      constexpr bool is_paired = decltype(paired)::value;
      if (result.data != nullptr) return function(WinnersGradient<is_paired>{});
      if (rule.reduce == Reduce::min) return function(ExtremeMessage<is_paired, Reduce::min>{});
      if (rule.reduce == Reduce::max) return function(ExtremeMessage<is_paired, Reduce::max>{});
      if (rule.combine == Combine::add) return function(SumOfMessages<is_paired, Combine::add>{});
      return function(SumOfMessages<is_paired, Combine::mul>{});
    });
  }
};

template <typename T>
constexpr bool is_16_bit = sizeof(T) == 2;

/// The sum of value * x on a GPU's tensor cores, for 16-bit arrays whose rows are all aligned.
template <typename T>
struct MultiplyStacks {
  Stacks stacks;
  std::int32_t rows;
  std::int32_t features;
  const Wide<T>* values;  ///< In the order by column.
  Rows<const T> x;
  Rows<Wide<T>> slots;  ///< A slot has a row for each of a window.
  Rows<T> output;
};

/// output[entry] = the gradient of its value, with entries in row order.
template <typename T>
struct SumFeatures {
  Rule rule;
  std::int32_t entries = 0;
  std::int32_t features = 0;
  const std::int32_t* rows = nullptr;
  const std::int32_t* columns = nullptr;
  const std::int32_t* relations = nullptr;
  const Wide<T>* values = nullptr;  ///< Read only under min and max, like y.
  std::int32_t x_rows = 0;
  Rows<const T> x;
  Rows<const T> relation;
  Rows<const T> y;
  Rows<const T> grad_y;
  Wide<T>* output = nullptr;

  template <typename Function>
  auto with_term(const Function& function) const {
    return with_flag(relations != nullptr, [&](auto paired) {
      return with_flag(rule.reduce != Reduce::add, [&](auto selects) {
        return function(ValueGradient<decltype(paired)::value, decltype(selects)::value>{});
      });
    });
  }
};

/// Every row of a segment in output = the segment's row in input, divided by its degree.
template <typename T>
struct SpreadRows {
  Schedule schedule{};
  std::int32_t rows = 0;
  std::int32_t features = 0;
  Rows<const T> input;
  Rows<T> output;
};

/// Carries per-entry numbers between two orders. Entry e of the plan's is order[e] of the other.
template <typename T>
struct MoveValues {
  enum class Direction : std::uint8_t { into_plan, out_of_plan };

  Direction direction;
  std::int32_t entries;
  const std::int32_t* order;  ///< If null, the two are the same.
  const T* from;              ///< If null, all are 1.
  T* to;
  // If given, each is divided by the degree of its row. `rows` is in the plan's order.
  const std::int32_t* rows = nullptr;
  const std::int32_t* degrees = nullptr;

  CUKEEL_HOST_DEVICE void operator()(std::int64_t entry) const {
    const std::int64_t other = order != nullptr ? order[entry] : entry;
    const bool is_inward = direction == Direction::into_plan;
    T value = from != nullptr ? from[is_inward ? other : entry] : 1;
    if (degrees != nullptr) value = exact_quotient(value, static_cast<T>(degrees[rows[entry]]));
    to[is_inward ? entry : other] = value;
  }
};

template <typename T>
struct CpuPasses {
  int threads;

  void run(const ReduceRows<T>& pass) const;
  void run(const SumFeatures<T>& pass) const;
  void run(const SpreadRows<T>& pass) const;
  void run(const MoveValues<Wide<T>>& pass) const;
};

template <typename T>
struct CudaPasses {
  const char* operation;
  CUstream_st* stream;

  Status run(const ReduceRows<T>& pass) const;
  Status run(const MultiplyStacks<T>& pass) const;
  Status run(const SumFeatures<T>& pass) const;
  Status run(const SpreadRows<T>& pass) const;
  Status run(const MoveValues<Wide<T>>& pass) const;
};

/// The pass must have something to write, unless it is a MoveValues.
template <template <typename> class Pass, typename T>
Status run_pass(const char* operation, Executor executor, const Pass<T>& pass) {
  if (executor.is_cuda()) return CudaPasses<T>{operation, executor.stream()}.run(pass);
  CpuPasses<T>{executor.threads()}.run(pass);
  return {};
}

}  // namespace cukeel::detail
