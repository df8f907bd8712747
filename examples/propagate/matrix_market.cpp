#include <numeric>
#include <string>

#include "graph.hpp"

namespace {

constexpr std::int64_t max_count = 2'000'000'000;

struct Format {
  bool has_values;
  bool is_symmetric;
};

/// Some collections write the banner with a single percent sign.
bool has_banner(const TextFile& file) {
  const auto& words = file.banner();
  return !words.empty() && (words[0] == "%%matrixmarket" || words[0] == "%matrixmarket");
}

Format read_banner(const TextFile& file) {
  const auto& words = file.banner();
  if (!has_banner(file) || words.size() < 5 || words[1] != "matrix") {
    file.fail("expected a banner such as '%%MatrixMarket matrix coordinate real general'");
  }
  if (words[2] != "coordinate") {
    file.fail("the format is '" + words[2] + "'; a graph needs 'coordinate'");
  }
  const std::string& type = words[3];
  if (type != "real" && type != "double" && type != "integer" && type != "pattern") {
    file.fail("the values are '" + type + "'; a graph needs real, integer or pattern");
  }
  // Only the size of a weight matters to the walk, so skew-symmetric is as good as symmetric.
  const std::string& symmetry = words[4];
  if (symmetry != "general" && symmetry != "symmetric" && symmetry != "skew-symmetric") {
    file.fail("the symmetry is '" + symmetry + "', not general, symmetric or skew-symmetric");
  }
  return {type != "pattern", symmetry != "general"};
}

void require_fields(const TextFile& file, std::size_t count, const std::string& names) {
  if (file.fields().size() == count) return;
  file.fail("expected " + names + ", but found " + std::to_string(file.fields().size()) +
            " fields");
}

}  // namespace

bool is_matrix_market(const TextFile& file) {
  const std::size_t dot = file.path().rfind('.');
  return has_banner(file) ||
         (dot != std::string::npos && lower_case(file.path().substr(dot)) == ".mtx");
}

Graph read_matrix_market(TextFile& file) {
  const Format format = read_banner(file);
  if (!file.next_line()) file.fail("the file ends before the line of rows, columns and entries");
  require_fields(file, 3, "rows, columns and entries");
  const std::int64_t nodes = file.whole(0, "number of rows", 0, max_count);
  const std::int64_t columns = file.whole(1, "number of columns", 0, max_count);
  const std::int64_t entries = file.whole(2, "number of entries", 0, max_count);
  if (columns != nodes) {
    file.fail("the matrix is " + std::to_string(nodes) + " x " + std::to_string(columns) +
              "; a graph needs a square one");
  }

  Graph graph;
  bool has_upper = false;
  bool has_lower = false;
  for (std::int64_t entry = 0; entry < entries; ++entry) {
    if (!file.next_line()) {
      file.fail("the file ends after " + std::to_string(entry) + " of its " +
                std::to_string(entries) + " entries");
    }
    require_fields(file, format.has_values ? 3 : 2,
                   format.has_values ? "a row, a column and a value" : "a row and a column");
    const auto row = static_cast<std::int32_t>(file.whole(0, "row", 1, nodes) - 1);
    const auto column = static_cast<std::int32_t>(file.whole(1, "column", 1, nodes) - 1);
    has_upper |= row < column;
    has_lower |= row > column;
    if (format.is_symmetric && has_upper && has_lower) {
      file.fail("a symmetric matrix lists one triangle, but this entry is in the other");
    }
    graph.add_edge(row, column, format.has_values ? file.real(2, "value") : 1);
  }
  if (file.next_line()) {
    file.fail("there are more than the " + std::to_string(entries) + " entries declared");
  }

  if (format.is_symmetric) graph.mirror();
  graph.labels.resize(static_cast<std::size_t>(nodes));
  std::iota(graph.labels.begin(), graph.labels.end(), 1);
  return graph;
}
