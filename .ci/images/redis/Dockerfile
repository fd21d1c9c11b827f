FROM ledgerline-stand-in/debian
COPY docker-entrypoint.sh /usr/local/bin/
RUN install -d -o redis -g redis /data
VOLUME /data
WORKDIR /data
EXPOSE 6379
ENTRYPOINT ["docker-entrypoint.sh"]
CMD ["redis-server"]
