"""PyTorch Geometric's layers, and the weights of its GCN."""
