#include <algorithm>
#include <cstdio>
#include <initializer_list>
#include <optional>
#include <string>
#include <unordered_map>

#include "graph.hpp"

namespace {

struct Columns {
  std::size_t count;
  std::size_t source = 0;
  std::size_t target = 1;
  std::optional<std::size_t> weight = std::nullopt;
};

bool is_header(const TextFile& file) {
  for (std::size_t field = 0; field < file.fields().size(); ++field) {
    if (file.is_number(field)) return false;
  }
  return true;
}

std::optional<std::size_t> find_column(const TextFile& file,
                                       std::initializer_list<std::string_view> names) {
  for (std::size_t field = 0; field < file.fields().size(); ++field) {
    const std::string name = lower_case(file.fields()[field]);
    if (std::find(names.begin(), names.end(), name) != names.end()) return field;
  }
  return std::nullopt;
}

std::optional<std::size_t> find_weight_column(const TextFile& file) {
  return find_column(file, {"weight", "weights", "value", "w"});
}

/// Reads the current line, which is the header or else the first edge.
Columns choose_columns(const TextFile& file) {
  const std::size_t count = file.fields().size();
  const auto source = find_column(file, {"source", "src", "from"});
  const auto target = find_column(file, {"target", "dst", "dest", "destination", "to"});
  const auto weight = find_weight_column(file);
  if (weight && *weight < 2 && !(source && target)) {
    file.fail("the weight comes before a node, so name the other columns source and target");
  }
  if (source && target) {
    if (weight || count == 2) return {count, *source, *target, weight};
    if (count == 3 && *source + *target == 1) return {count, *source, *target, 2};
    std::fputs("propagate: no column is named weight, so every edge weighs 1\n", stderr);
    return {count, *source, *target};
  }
  if (count == 2) return {count};
  if (count == 3 && !file.fields()[0].empty()) return {count, 0, 1, 2};
  file.fail("expected a source, a target and perhaps a weight, but found " + std::to_string(count) +
            " fields; start a title with #, or name the columns in a header");
}

}  // namespace

Graph read_edge_list(TextFile& file) {
  if (!file.next_line()) file.fail("the file has no edges");
  const Columns columns = choose_columns(file);
  if (is_header(file)) {
    if (columns.weight && !find_weight_column(file)) {
      const std::string name(file.fields()[*columns.weight]);
      std::printf("The weights are in the column '%s'.\n", name.c_str());
    }
    if (!file.next_line()) file.fail("the file has a header but no edges");
  }

  Graph graph;
  std::unordered_map<std::int64_t, std::int32_t> node_of_label;
  const auto node = [&](std::size_t field, const char* what) {
    const std::int64_t label = file.whole(field, what, 0, INT64_MAX);
    const auto [place, is_new] =
        node_of_label.try_emplace(label, static_cast<std::int32_t>(graph.labels.size()));
    if (is_new) graph.labels.push_back(label);
    return place->second;
  };
  do {
    const std::int32_t source = node(columns.source, "source");
    const std::int32_t target = node(columns.target, "target");
    graph.add_edge(source, target, columns.weight ? file.real(*columns.weight, "weight") : 1);
    if (file.fields().size() > columns.count) {
      file.fail("there are " + std::to_string(file.fields().size()) +
                " fields, but the first line has " + std::to_string(columns.count));
    }
  } while (file.next_line());
  return graph;
}
