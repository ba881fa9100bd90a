"""Reading the requests and replies of each provider's wire format, and pricing them."""
