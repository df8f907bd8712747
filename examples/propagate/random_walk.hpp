#pragma once

#include <cstdint>
#include <cukeel/executor.hpp>
#include <vector>

#include "graph.hpp"

/// Advances `walkers` probability distributions, [nodes, walkers], by some steps. A walker leaves
/// a node along an edge chosen by the size of its weight, and stays where there is none.
std::vector<double> random_walk(cukeel::Executor executor, Graph graph, std::vector<double> start,
                                std::int64_t walkers, std::int64_t steps);
