apiVersion: v2
name: shop
version: 1.0.0
