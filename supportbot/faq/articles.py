"""The help centre of an invented shop."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Article:
    id: str
    title: str
    text: str


PAGES = """\
returns: Return window
Send an item back within 30 days of purchase. Premium members have 60 days.

return-label: Return postage
Print a label from the Orders page. It costs $4, or nothing if the item is faulty.

refunds: Refund times
Your money goes back to the original card 5 working days after the parcel reaches us.

delivery: Delivery cost
Standard shipping is $6, and free on orders over $50. It takes 4 working days.

express: Express delivery
Order before 2 pm and the parcel arrives the next working day, for $12.

abroad: International delivery
Outside the US we ship only to Canada and Mexico. The buyer pays customs fees.

tracking: Track an order
We email a tracking link when the parcel leaves our warehouse.

cancel: Cancel an order
Press Cancel on the Orders page within 2 hours of buying. After that it is already packed.

damaged: Damaged items
If something arrives broken, send us a photo within 7 days and we replace it.

warranty: Warranty
Electrical goods that stop working are repaired for 2 years. Batteries are not covered.

payment: Payment methods
We accept Visa, Mastercard and PayPal. We do not take cash or cheques.

gift-cards: Gift cards
They come in values from $10 to $200, and expire after 24 months.

premium: Premium membership
It costs $39 a year. End it at any time under Settings.

password: Reset your password
If you cannot log in, choose Forgot on the sign-in page. The link works for 15 minutes.

delete: Delete your account
Write to privacy@shop.example, and we erase your data within 14 days.

contact: Contact us
Our team answers the phone on 555-0142, Monday to Friday, from 9 am to 5 pm."""
ARTICLES = [Article(*found) for found in re.findall(r"(.+?): (.+)\n(.+)", PAGES)]
