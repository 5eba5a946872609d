from actioncap.cli import main

main()
