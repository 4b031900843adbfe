from grx.cli.app import main

main()
