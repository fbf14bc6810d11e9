from topiccrawl.cli import main

main()
