from gatebot.cli import main

main()
