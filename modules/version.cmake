set(cukeel_VERSION 0.1.0)
