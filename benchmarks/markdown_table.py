"""Results are printed as the docs show them."""


def print_table(header, rows):
    for row in header, ["---"] * len(header), *rows:
        print(f"| {' | '.join(map(str, row))} |")
    print(flush=True)
