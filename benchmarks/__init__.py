"""Speed and accuracy beside the peers. Run each from the repository's root: python -m benchmarks.NAME --help"""
