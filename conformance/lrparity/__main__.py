from lrparity._cli import main

main(prog_name="lrparity")
