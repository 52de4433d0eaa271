from truepca.cli import main

main()
