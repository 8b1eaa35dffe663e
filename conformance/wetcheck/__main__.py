from wetcheck.cli import main

main(prog_name="wetcheck")
