#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "text_file.hpp"

/// A directed graph. Nodes are numbered from 0, and `labels` gives their numbers in the file.
struct Graph {
  std::vector<std::int64_t> labels;
  std::vector<std::int32_t> sources;
  std::vector<std::int32_t> targets;
  std::vector<double> weights;
  bool is_mirrored = false;

  void add_edge(std::int32_t source, std::int32_t target, double weight) {
    sources.push_back(source);
    targets.push_back(target);
    weights.push_back(weight);
  }

  /// Adds the reverse of every edge that is not a loop, once.
  void mirror() {
    if (std::exchange(is_mirrored, true)) return;
    const std::size_t edges = weights.size();
    for (std::size_t edge = 0; edge < edges; ++edge) {
      if (sources[edge] != targets[edge]) add_edge(targets[edge], sources[edge], weights[edge]);
    }
  }
};

/// Whether the file's name or first line says so.
bool is_matrix_market(const TextFile& file);

/// Entry (i, j) is an edge from i to j.
Graph read_matrix_market(TextFile& file);

/// Lines of `source target [weight]`, perhaps under a header, whose names may then pick columns.
Graph read_edge_list(TextFile& file);
