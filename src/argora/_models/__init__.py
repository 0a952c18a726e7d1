"""Run trained models with ONNX Runtime."""
