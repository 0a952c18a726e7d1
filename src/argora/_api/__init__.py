"""The public functions and their results. `argora` exports them."""
