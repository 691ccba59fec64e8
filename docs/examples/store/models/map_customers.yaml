mapping_version: 1
source: customers
target: customer
key:
  id: {from: $.id}
fields:
  country: {from: $.address.country, transform: [trim, upper]}
