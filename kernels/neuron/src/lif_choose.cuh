namespace cukeel::detail {

/// `rows_aligned` says whether every row of every array starts on a 16-byte boundary.
template <typename Pass>
Status run_on_gpu(const ArgumentCheck& call, const Pass& pass, bool rows_aligned, Shares& shares) {
  using T = typename Pass::Element;
  if (pass.shape.neurons < 65536) {
    return launch_pass<InterleavedColumns<T, 1, 32>>(call, pass, warp_size, shares);
  }
  if (rows_aligned) {
    return launch_pass<PackedColumns<T, 4>>(call, pass, lif_block_threads, shares);
  }
  return launch_pass<InterleavedColumns<T, 4, 4>>(call, pass, lif_block_threads, shares);
}

}  // namespace cukeel::detail
