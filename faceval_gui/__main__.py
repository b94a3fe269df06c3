from faceval_gui.cli import main

main()
