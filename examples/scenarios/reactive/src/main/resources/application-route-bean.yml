${gateway.prefix}.globalcors.cors-configurations:
  "[/filtered]": { allowed-origins: "https://shop.example", allowed-methods: GET }
