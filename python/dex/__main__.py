from dex.cli import main

main()
