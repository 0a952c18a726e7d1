"""The plain data that passes between the stages. Nothing here imports the rest of Argora."""
