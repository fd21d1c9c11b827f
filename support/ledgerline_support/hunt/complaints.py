"""What people say when something is wrong. Several faults share each complaint."""

from typing import NamedTuple


class Complaint(NamedTuple):
    who: str
    words: str


COMPLAINTS = {
    "slow": (
        Complaint("A customer", "Paying used to be instant. Now I find myself waiting for it."),
        Complaint("The support desk", "People keep telling us that payments feel slower today."),
    ),
    "hangs": (
        Complaint("A customer", "Mostly it's fine, but now and then a payment just sits there."),
        Complaint("The support desk", "Callers say that payments freeze. It works when we try it."),
    ),
    "checkout": (
        Complaint("A shopkeeper", "Something is off with your cards today. My queue is growing."),
        Complaint("A customer", "I had trouble paying just now. It was fine this morning."),
    ),
    "app": (
        Complaint("A customer", "The app lags when I check what I have spent. It didn't before."),
        Complaint("The support desk", "People say that their account pages aren't keeping up."),
    ),
    "fails": (
        Complaint("A customer", "My payment ended in an error, and I know that I have the money."),
        Complaint("The operator on call", "The error alert has fired. Is it us, and is it new?"),
    ),
    "busy": (
        Complaint("The operator on call", "We use more than we did, with no more customers. Why?"),
        Complaint("The platform team", "Your system got hungrier after the last release."),
    ),
    "capacity": (
        Complaint("The operator on call", "No customer has rung yet, but I don't like the graphs."),
        Complaint("The platform team", "Something is piling up. Please look before it hurts."),
    ),
}
