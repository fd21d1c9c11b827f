"""The words from which the seed makes its names."""

# Each category's name, its typical price in cents, and its merchants.
CATEGORIES = [
    ("Groceries", 2_800, ["Corner Grocer", "Greenleaf Market", "Harbour Fishmonger"]),
    ("Eating out", 1_900, ["Corner Bakery", "Noodle Lantern", "The Copper Kettle"]),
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

FIRST_NAMES = "Ada Bruno Chloe Dara Emil Farah Gus Hana Ivo June Kofi Lena Milo Nora Omar Pia"
LAST_NAMES = "Ashgrove Birchwood Cloverfield Dunmoor Elmhurst Fernhill Glenbrook Hollowell"

SYLLABLES = "vor zan kel quo dra mix ul teg bra syn oth rik"
TRADES = ["Holdings", "Trading Company", "Shipping Lines", "Metals Group", "Export Partners"]
