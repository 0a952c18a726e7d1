"""Train the attention BiLSTM-CRF taggers of Frau et al. (2019)."""
