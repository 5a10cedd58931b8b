from feedsite.launcher.cli import main

main()
