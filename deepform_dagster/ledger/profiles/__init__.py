"""Says who a sponsor is, and whose side a buy is on."""
