from ai_memory.cli.main import main

main()
