rules:
  unpinned-uses:
    config:
      policies:
        org/ocl-setup/*: ref-pin # our own moving tag
        "*": hash-pin
