from decap.cli import main

main()
