"""`python -m argora`"""

from argora._cli import main

main()
