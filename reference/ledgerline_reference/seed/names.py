"""The words from which the seed makes its names."""

# Each category's name, its typical price in cents, and its merchants.
CATEGORIES = [
    ("Groceries", 2_800, ["Corner Grocer", "Greenleaf Market", "Harbour Fishmonger"]),
    ("Cafés & eating out", 1_900, ["Corner Bakery", "Noodle Lantern", "The Copper Kettle"]),
    ("Transport", 900, ["Valley Trams", "Bluebell Cabs", "Spoke Cycle Hire"]),
    ("Home", 4_500, ["Oak and Nail", "Lamplight Interiors"]),
    ("Utilities", 6_000, ["Millrace Water", "Northwind Power"]),
    ("Health", 2_200, ["Willow Pharmacy", "Stride Physiotherapy"]),
    ("Clothing", 4_000, ["Thread and Thimble", "Puddle Boots"]),
    ("Entertainment", 1_500, ["Starlight Cinema", "Paper Moon Games"]),
    ("Travel", 14_000, ["Compass Rail", "Lighthouse Inn"]),
    ("Education", 3_000, ["Inkwell Books", "Evening Academy"]),
    ("Gifts", 2_500, ["Ribbon Florist", "Toy Attic"]),
    ("Subscriptions", 1_000, ["Daily Bugle Club", "Cloudberry Music"]),
]

FIRST_NAMES = "Ada Bruno Chloë Dara Émile Farah Gus Hana Ivo June Kofi Łucja Milo Nora Omar Pia"
LAST_NAMES = "Ashgrove Birchwood Cloverfield Dunmoor Elmhurst Fernhill Glenbrook Hollowell"

SYLLABLES = "vor zan kel quo dra mix ul teg bra syn oth rik"
TRADES = ["Holdings", "Trading Company", "Shipping Lines", "Metals Group", "Export Partners"]

# 200 code points, which are more than 200 bytes and more than 200 UTF-16 units.
LONGEST_NAME = ("The Old Curiosity Café 🍰 and Reading Room, " * 5)[:200]
ODD_MERCHANTS = ['O\'Brien & Sons <"Est. 1901">', " Twice  Spaced ", "麺屋 こむぎ", "Ω"]

# The ways in which people write a listed name, apart from the tidy one.
UNTIDY_LISTINGS = [
    "{capitals} HOLDINGS",
    "{small} export partners",
    "{word}  Metals   Group",
    "  {word} Shipping Lines ",
    "D'{word} & Sons, Ltd. (Overseas)",
    "100% {word}_Trading",
    "{word} Import and Export Company of the Isles",
    "Société {word} Frères",
    "Allied {word} {padding}",
]
