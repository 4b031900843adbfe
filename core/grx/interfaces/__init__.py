"""What each kind of plugin implements. A plugin class is also the declaration of its options."""
