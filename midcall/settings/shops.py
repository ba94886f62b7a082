"""Settings."""

from midcall.settings.section import Section


class ShopifySettings(Section):
    pass


class WooCommerceSettings(Section):
    pass
