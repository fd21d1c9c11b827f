FROM ledgerline-stand-in/debian
COPY . /tmp/build
RUN ln -s /usr/bin/python3 /usr/local/bin/python \
    && rm /usr/lib/python3*/EXTERNALLY-MANAGED \
    && pip install --no-index --find-links /tmp/build/wheels -r /tmp/build/requirements.txt \
    && rm -r /tmp/build
ENV LANG=C.UTF-8
CMD ["python3"]
