// Sparse structures, and the plans that make them ready for the operations of <cukeel/spmm.hpp>.
// No count of rows, columns, relations, entries or segments may exceed 2,000,000,000.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cukeel/executor.hpp>
#include <cukeel/span.hpp>
#include <cukeel/status.hpp>
#include <memory>
#include <type_traits>

namespace cukeel {

namespace detail {
struct SparsePlanData;
struct SegmentPlanData;
}  // namespace detail

/// An input array of 32- or 64-bit indices.
struct IndexSpan {
  const void* data = nullptr;
  std::int64_t size = 0;  ///< In elements.
  bool is_64_bit = false;

  constexpr IndexSpan() = default;
  constexpr IndexSpan(const std::int32_t* first, std::int64_t count) : data(first), size(count) {}
  constexpr IndexSpan(const std::int64_t* first, std::int64_t count)
      : data(first), size(count), is_64_bit(true) {}

  template <typename Index>
  constexpr IndexSpan(Span<Index> span) : IndexSpan(span.data, span.size) {}

  /// Views a container such as std::vector.
  template <typename Container, typename = decltype(std::declval<Container&>().data())>
  constexpr IndexSpan(Container& container)
      : IndexSpan(container.data(), static_cast<std::int64_t>(container.size())) {}
};

/// Where the entries of a rows x columns matrix are. Indices start at 0. Entries may come in any
/// order. Each sends a message of its own, also if its indices repeat another's.
struct SparsePattern {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t relations = 0;  ///< 0 for spmm, positive for rspmm.
  IndexSpan row_offsets;       ///< [rows + 1], CSR only: from 0 up to the number of entries.
  IndexSpan row_indices;       ///< [entries], COO only.
  IndexSpan column_indices;    ///< [entries]
  IndexSpan relation_indices;  ///< [entries], rspmm only.

  static constexpr SparsePattern csr(std::int64_t rows, std::int64_t columns, IndexSpan row_offsets,
                                     IndexSpan column_indices) {
    return {rows, columns, 0, row_offsets, {}, column_indices, {}};
  }

  static constexpr SparsePattern coo(std::int64_t rows, std::int64_t columns, IndexSpan row_indices,
                                     IndexSpan column_indices) {
    return {rows, columns, 0, {}, row_indices, column_indices, {}};
  }

  [[nodiscard]] constexpr SparsePattern with_relations(std::int64_t count,
                                                       IndexSpan indices) const {
    return {rows, columns, count, row_offsets, row_indices, column_indices, indices};
  }
};

/// Cuts `rows` rows into consecutive segments.
struct Segments {
  std::int64_t rows = 0;
  IndexSpan degrees;  ///< [segments]: their lengths, which are at least 0 and sum to `rows`.
};

/// A source of memory for plans, such as a framework's pool. It must outlive them.
class Allocator {
 public:
  virtual ~Allocator() = default;
  /// Memory of the executor's device, aligned to 16 bytes; null if there is none.
  virtual void* allocate(std::size_t bytes) = 0;
  /// Unlike cudaFree this need not wait, so let a plan's calls finish before destroying the plan.
  virtual void release(void* memory) = 0;
};

struct PlanOptions {
  /// Makes a SparsePlan cheaper to build and smaller, but no use to spmm_backward.
  bool forward_only = false;
  /// Null stands for cudaMalloc, or for the heap on the CPU.
  Allocator* allocator = nullptr;
  /// Looks for dense blocks, which a Hopper GPU's tensor cores then sum in the 16-bit types. Their
  /// results differ from another plan's by rounding. It overrides `forward_only`.
  bool tensor_cores = false;
};

/// A checked copy of a pattern, divided into even pieces of work. It holds no values. A plan never
/// changes, so any number of threads and streams may use it at once, and copies share its memory.
class SparsePlan {
 public:
  /// Allocates, and waits for the executor. The pattern's arrays, which live on the executor's
  /// device, are not needed afterwards. A failure leaves this plan as it was.
  Status build(Executor executor, const SparsePattern& pattern, PlanOptions options = {});

  /// The memory that the plan holds on its device.
  [[nodiscard]] std::int64_t bytes() const;

 private:
  friend struct detail::SparsePlanData;
  std::shared_ptr<const detail::SparsePlanData> data_;
};

/// What SparsePlan is to a pattern, for segments.
class SegmentPlan {
 public:
  Status build(Executor executor, const Segments& segments, PlanOptions options = {});

  [[nodiscard]] std::int64_t bytes() const;

 private:
  friend struct detail::SegmentPlanData;
  std::shared_ptr<const detail::SegmentPlanData> data_;
};

}  // namespace cukeel
