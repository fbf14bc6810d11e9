"""The sources of backlinks that come with the product. The setting BACKLINK_PROVIDERS adds others."""
